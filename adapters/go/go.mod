module cleanroom/adapters

go 1.18
