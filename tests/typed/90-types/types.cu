// The tests grade ../types.cu instead.
