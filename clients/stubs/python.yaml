# A template for `buf generate`; see docs/stubs.md.
version: v2
plugins:
  - protoc_builtin: python
    out: dist/stubs/python
  - protoc_builtin: pyi
    out: dist/stubs/python
  - local: grpc_python_plugin
    out: dist/stubs/python
