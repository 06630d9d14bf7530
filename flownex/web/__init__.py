"""The pages: views, forms, and the socket that keeps them current."""
