# The value of a ground function term, such as "(distance a b)".
string term
float64 value
