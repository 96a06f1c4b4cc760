"""The Set-up page, where engineers add stations and connect them to the plant."""
