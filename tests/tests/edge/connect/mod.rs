//! The Connect protocol: plain HTTP, in JSON and protobuf. clients/web/e2e tries it with connect-es.

mod calls;
mod curl;
mod limits;
mod manual;
mod refusals;
mod streams;
