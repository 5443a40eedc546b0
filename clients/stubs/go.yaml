# A template for `buf generate`; see docs/stubs.md.
version: v2
managed:
  enabled: true
  override:
    # The stubs import each other, so change each `parlor/gen` to where they will live, such as example.com/app/gen.
    - file_option: go_package_prefix
      value: parlor/gen
    # With the prefix alone, buf would put underscores in these two packages' names.
    - file_option: go_package
      path: parlor/games/battle_sheep/v1
      value: parlor/gen/parlor/games/battle_sheep/v1;battlesheepv1
    - file_option: go_package
      path: parlor/games/droid_rps/v1
      value: parlor/gen/parlor/games/droid_rps/v1;droidrpsv1
plugins:
  - local: protoc-gen-go
    out: dist/stubs/go
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: dist/stubs/go
    opt: paths=source_relative
