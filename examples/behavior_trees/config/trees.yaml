# For the adapter: which tree does each action, and with which of its arguments.
actions:
  move:
    server: run_tree
    type: behavior_trees/action/RunTree
    goal: {tree: Move, arguments: [$to]}
  pick:
    server: run_tree
    type: behavior_trees/action/RunTree
    goal: {tree: Pick, arguments: [$i]}
  place:
    server: run_tree
    type: behavior_trees/action/RunTree
    goal: {tree: Place, arguments: [$i]}
