"""From a user's file to `Ratings`: formats, headers, values and proposed scales."""
