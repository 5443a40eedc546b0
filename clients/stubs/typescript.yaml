# A template for `buf generate`; see docs/stubs.md.
version: v2
plugins:
  - local: protoc-gen-es
    out: dist/stubs/typescript
    opt: target=ts
