# A PDDL object. An empty type means "object".
string name
string type
