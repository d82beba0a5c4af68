"""What tells people that a worker needs teaching: complaints, unanswered questions, and the notices of both."""
