"""`holdtrue-hook`: what runs inside an agent client. It starts for every tool call, so it imports late and little."""
