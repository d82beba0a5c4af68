"""What the indexes hold, searching them, and opening what was found."""
