package main

// The command reads every kind of store.
import (
	_ "github.com/mergetree/mergetree/store/azblob"
	_ "github.com/mergetree/mergetree/store/gs"
	_ "github.com/mergetree/mergetree/store/https"
	_ "github.com/mergetree/mergetree/store/s3"
)
