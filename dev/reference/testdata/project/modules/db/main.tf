output "host" {
  value = "db.example.com"
}

output "port" {
  value = 5432
}

output "password" {
  value     = "example"
  sensitive = true
}
