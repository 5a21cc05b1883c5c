// Command cli prints the CLI reference, made from the commands themselves:
//
//	go run ./hack/reference/cli > docs/reference/cli.md
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"boatyard.io/boatyard/internal/cli"
)

func main() {
	if _, err := os.Stdout.WriteString(render(cli.Root())); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func render(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, "<!-- Generated from internal/cli by: go run ./hack/reference/cli > docs/reference/cli.md -->\n\n# CLI reference\n\n%s\n", root.Long)

	page.WriteString("\n| command | does |\n|---|---|\n")
	commands := leaves(root)
	for _, command := range commands {
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", title(command), strings.ReplaceAll(title(command), " ", "-"), command.Short)
	}
	block(&page, "Every command takes these flags:", root.PersistentFlags().FlagUsages())

	for _, command := range commands {
		description := command.Long
		if description == "" || isCompletion(command) {
			description = command.Short + "."
		}
		usage := command.UseLine()
		if isCompletion(command) {
			usage = command.CommandPath() + " bash|fish|powershell|zsh"
			description += " With `--help` after the shell's name, it says how to load the script."
		}
		fmt.Fprintf(&page, "\n## %s\n\n```\n%s\n```\n\n%s\n", title(command), usage, description)
		block(&page, "Flags:", command.NonInheritedFlags().FlagUsages())
		block(&page, "Examples:", command.Example)
	}
	return page.String()
}

// leaves lists the commands that do something, by name. The shells of completion count as one.
func leaves(parent *cobra.Command) (commands []*cobra.Command) {
	for _, command := range parent.Commands() {
		switch {
		case !command.IsAvailableCommand():
		case command.HasSubCommands() && !isCompletion(command):
			commands = append(commands, leaves(command)...)
		default:
			commands = append(commands, command)
		}
	}
	return commands
}

func isCompletion(command *cobra.Command) bool { return command.Name() == "completion" }

func title(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), command.Root().Name()+" ")
}

// block prints indented help text as code, if there is any.
func block(page *strings.Builder, heading, text string) {
	if text == "" {
		return
	}
	fmt.Fprintf(page, "\n%s\n\n```\n", heading)
	for line := range strings.Lines(text) {
		fmt.Fprintln(page, strings.TrimSuffix(strings.TrimPrefix(line, "  "), "\n"))
	}
	page.WriteString("```\n")
}
