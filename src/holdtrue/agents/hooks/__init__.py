"""`holdtrue-hook`: what runs inside an agent client. Each event is a module that is loaded only for itself."""
