output "host" {
  value = "db.example.com"
}
