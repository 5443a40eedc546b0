//! Black-box tests against real Parlor and Redis processes.
