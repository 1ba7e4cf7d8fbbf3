"""What the nodes run on: settings, actions, health and the life of a process."""
