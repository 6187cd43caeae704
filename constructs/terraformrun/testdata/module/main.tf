variable "tags" {
  type = map(string)
}

variable "password" {
  sensitive = true
}
