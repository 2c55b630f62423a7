# The mock's S3 endpoint checks signatures whether or not the library can reach S3.
target_sources(lanyard PRIVATE environment.cpp folder_store.cpp object_store.cpp sha256.cpp signature.cpp)

if(LANYARD_WITH_S3)
  target_sources(lanyard PRIVATE
    bucket_address.cpp credential_cache.cpp credential_services.cpp credential_sources.cpp
    http.cpp profile.cpp s3_errors.cpp s3_store.cpp xml.cpp)
else()
  target_sources(lanyard PRIVATE without_s3.cpp)
endif()
