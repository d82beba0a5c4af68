"""Reading actions and news of them out of what people write, following them up, and listing them."""
