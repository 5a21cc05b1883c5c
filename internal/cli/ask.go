package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"boatyard.io/boatyard/internal/fault"
)

func addYesFlag(command *cobra.Command, yes *bool) {
	command.Flags().BoolVarP(yes, "yes", "y", false, "do not ask before destroying anything")
}

// terminal gives standard input if a person can type there.
func (a *app) terminal() (*os.File, bool) {
	file, ok := a.in.(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd()))
}

// confirm asks before something that cannot be undone. With no one to ask, the answer is no.
func (a *app) confirm(ctx context.Context, yes bool, format string, args ...any) error {
	if yes {
		return nil
	}
	warning := fmt.Sprintf(format, args...)
	if _, ok := a.terminal(); !ok {
		return badInput{fault.New("%s There is no terminal to ask on, so nothing was done.", warning).WithFix("add --yes")}
	}
	fmt.Fprintf(a.errOut, "%s Go on? [y/N] ", warning)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.in).ReadString('\n') // The end of input is a no.
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-typed:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
		a.say("")
	}
	return errors.New("nothing was done")
}

func (a *app) askPassword(ctx context.Context, prompt string) ([]byte, error) {
	file, ok := a.terminal()
	if !ok {
		return nil, badInput{fault.New("there is no terminal to ask for the password on").WithFix("use --password-file")}
	}
	state, err := term.GetState(int(file.Fd()))
	if err != nil {
		return nil, err
	}
	fmt.Fprint(a.errOut, prompt)
	defer a.say("")
	var password []byte
	typed := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(int(file.Fd()))
		typed <- err
	}()
	select {
	case err := <-typed:
		return password, err
	case <-ctx.Done():
		return nil, errors.Join(errors.New("nothing was done"), term.Restore(int(file.Fd()), state))
	}
}
