# A template for `buf generate`; see docs/stubs.md.
version: v2
plugins:
  - protoc_builtin: csharp
    out: dist/stubs/csharp
    opt: base_namespace=
  - local: grpc_csharp_plugin
    out: dist/stubs/csharp
    opt: no_server
