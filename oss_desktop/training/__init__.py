"""Training and scoring, for the wizard and the command line alike."""
