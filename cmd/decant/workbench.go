package main

import "github.com/spf13/cobra"

func workbenchCommand() *cobra.Command { return &cobra.Command{Use: "decant"} }
