// Command which prints the path of each named test program, after installing
// it if need be. The Makefile finds its tools with it.
package main

import (
	"fmt"
	"os"

	"github.com/tapguard/tapguard/test/bed"
)

func main() {
	for _, name := range os.Args[1:] {
		path, err := bed.Program(name)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(path)
	}
}
