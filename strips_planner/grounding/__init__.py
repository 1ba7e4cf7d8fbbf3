"""From a task to operators without variables: normal forms, reachability and tables."""
