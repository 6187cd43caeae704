package cli

import (
	_ "embed"

	"github.com/spf13/cobra"
)

// schema is generated from the config structs and their comments by the tests of package reference.
//
//go:embed fluxstack.schema.json
var schema []byte

const schemaFile = "fluxstack.schema.json"

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the project file's JSON Schema, for editors", Args: cobra.NoArgs,
		Example: "  fluxstack schema > " + schemaFile,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := command.OutOrStdout().Write(schema)
			return err
		},
	}
}
