//! Every command of `parlor`, with one more game. Try `cargo run -- play pig`.

mod pig;

fn main() -> std::process::ExitCode {
    parlor::Parlor::new().game::<pig::Pig>().run()
}
