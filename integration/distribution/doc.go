// Package distribution tests the ways in which a program gets the module and a person the command.
package distribution
