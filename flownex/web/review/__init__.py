"""The reviewer's pages: the Inbox, and decisions."""
