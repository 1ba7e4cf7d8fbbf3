# A literal that comes true by itself, such as "(open lab)" or "(not (open lab))".
float64 time
string literal
