"""Workers' roles, and whom they call. The files of the roles that ship are in `shipped/`."""
