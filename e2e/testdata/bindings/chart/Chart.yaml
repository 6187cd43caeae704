apiVersion: v2
name: shop
version: 1.2.3
appVersion: "4.5.6"
