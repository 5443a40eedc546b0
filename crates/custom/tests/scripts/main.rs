//! Games in JavaScript, through the `Rules` that the server uses: a module for each topic.

mod faults;
mod folder;
mod json;
mod loading;
mod playing;
mod storage;
mod table;
