"""Reading a message for what is worth keeping. These are pure functions of its text."""
