"""Facts, actions, tasks and plans: immutable values and what they mean."""
