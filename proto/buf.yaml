version: v2
lint:
  ignore: [grpc] # gRPC's own protocols
  use:
    - STANDARD
    - COMMENT_ENUM
    - COMMENT_ENUM_VALUE
    - COMMENT_FIELD
    - COMMENT_RPC
    - COMMENT_SERVICE
