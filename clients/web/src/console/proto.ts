// The generated stubs of the package parlor.admin.v1, under one name.

export * from "../gen/parlor/admin/v1/admin_service_pb";
export * from "../gen/parlor/admin/v1/report_pb";
export * from "../gen/parlor/admin/v1/webhook_pb";
