"""Files that people drop on the console: reading them in a process apart, and importing them."""
