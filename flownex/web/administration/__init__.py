"""The pages that only a tenant's admins open."""
