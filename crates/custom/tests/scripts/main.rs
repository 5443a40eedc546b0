//! Games in JavaScript, through the `Rules` that the server uses: a module for each topic.

mod bots;
mod faults;
mod folder;
mod json;
mod kit;
mod loading;
mod playing;
mod storage;
mod table;
