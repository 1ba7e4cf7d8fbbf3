# The steps that are one of `actions` and name `argument`. Empty means any.
string[] actions
string argument
