package database

import (
	"context"
	"errors"
	"os"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// PasswordNeeded says that the server refused the password, or the lack of one.
type PasswordNeeded struct {
	Address Address
	cause   error
}

func (e *PasswordNeeded) Error() string { return e.cause.Error() }

// PasswordVariable returns the environment variable that may hold the password, or nothing for a file.
func (a Address) PasswordVariable() string { return a.dialect.Traits().PasswordVariable }

// PasswordOrigin returns the variable or file that would give the password, or nothing if none would.
func (a Address) PasswordOrigin() string {
	if a.File != "" || a.endpoint.Password != "" {
		return ""
	}
	if os.Getenv(a.PasswordVariable()) != "" {
		return a.PasswordVariable()
	}
	if full, err := a.dialect.Complete(a.endpoint); err == nil && full.Password != "" {
		return a.dialect.Traits().PasswordFile
	}
	return ""
}

// dial connects, and asks for a password if the server needs one and none is known.
// It returns the address with all that the user's settings and answer have added.
func dial(ctx context.Context, given Address, options driver.Options) (c driver.Conn, full Address, err error) {
	full = given
	full.endpoint, err = given.dialect.Complete(given.endpoint)
	if err != nil {
		return nil, full, err
	}
	c, err = full.dialect.Dial(ctx, full.endpoint, options)
	if isDenied(err) && given.prompt != nil && full.endpoint.Password == "" {
		full.endpoint.Password, err = given.prompt(ctx, given.String())
		if err != nil {
			return nil, full, err
		}
		c, err = full.dialect.Dial(ctx, full.endpoint, options)
	}
	if isDenied(err) {
		traits := full.dialect.Traits()
		err = diag.Errorf("%w", &PasswordNeeded{Address: full, cause: err}).
			Hintf("the password comes from the field password, %s or %s", traits.PasswordVariable, traits.PasswordFile)
	}
	return c, full, err
}

func isDenied(err error) bool {
	_, denied := errors.AsType[*driver.AccessDenied](err)
	return denied
}
