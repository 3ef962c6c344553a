//! Tests against javac's output and a real JVM.

mod verify;
