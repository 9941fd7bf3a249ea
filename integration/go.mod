module github.com/mergetree/mergetree/integration

go 1.26.0

require github.com/mergetree/mergetree v0.0.0

require github.com/ebitengine/purego v0.11.3

replace github.com/mergetree/mergetree => ../
