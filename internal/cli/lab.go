package cli

import (
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/lab"
)

func (a *app) labCommand() *cobra.Command {
	return parent("lab", "Run test hosts on this machine", a.labUpCommand(), a.labDownCommand())
}

func (a *app) labUpCommand() *cobra.Command {
	var count int
	command := &cobra.Command{
		Use:   "up",
		Short: "Start test hosts, and print their Secret and Hosts",
		Long: `Start test hosts, and print their Secret and Hosts.

Each is a container with systemd and sshd, on a network that leads nowhere else. It needs
root on Linux. With a lab running, it adds hosts up to the number and powers on stopped ones.`,
		Example: "  boatyard lab up --hosts 3 | boatyard apply -f -",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if count < 1 || count > lab.MaxHosts {
				return badInput{fault.New("--hosts: a lab cannot have %d", count).WithFix("ask for 1 to %d", lab.MaxHosts)}
			}
			running, err := lab.Up(command.Context(), lab.Options{Hosts: count, Progress: a.errOut})
			if err != nil {
				return err
			}
			secret, hosts := running.Objects()
			objects := []client.Object{secret}
			for _, host := range hosts {
				objects = append(objects, host)
			}
			return a.printObjects(objects, true)
		},
	}
	command.Flags().IntVar(&count, "hosts", 3, "number of hosts")
	return command
}

func (a *app) labDownCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "down",
		Short: "Stop the test hosts and erase them",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if _, err := lab.Open(); err == nil {
				if err := a.confirm(command.Context(), yes, "This erases the test hosts and all that is on them."); err != nil {
					return err
				}
			}
			return lab.Down(command.Context())
		},
	}
	addYesFlag(command, &yes)
	return command
}
