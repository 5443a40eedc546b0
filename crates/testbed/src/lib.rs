//! Real Redis processes and faulty links for tests.
