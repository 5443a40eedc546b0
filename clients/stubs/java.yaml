# A template for `buf generate`; see docs/stubs.md.
version: v2
plugins:
  - protoc_builtin: java
    out: dist/stubs/java
  - local: grpc_java_plugin
    out: dist/stubs/java
