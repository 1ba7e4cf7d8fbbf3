# The steps that are one of `actions` and name `argument`. Empty means any.
string[] actions
string argument
# Leaving out those that name one of these before `argument`.
string[] peers
