"""Workers, agents and task bots, with their tools and their claims on work. Start with `spawning.py`."""
