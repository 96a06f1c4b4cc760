"""The ways to train a CAS-OB model, each with the policy that it advises by."""
