"""The exercises in which a student writes a piece of a method. These files hold the answers: try the exercise first."""
