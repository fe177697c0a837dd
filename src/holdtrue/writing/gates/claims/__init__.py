"""Reading English sentences as claims (a subject, a relation and values), and comparing them."""
